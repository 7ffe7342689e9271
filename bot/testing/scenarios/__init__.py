"""`errand test`: playing a workspace's scenarios on the real engine."""
