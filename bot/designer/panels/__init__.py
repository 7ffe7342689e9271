"""The parts of a workflow, each as a panel of controls."""
