"""The grammar behind `read_dates` and `read_periods`: words, then mentions, then what they make together."""
