"""The pass of `refresh`: record this run's rows, and find those that the published run lacked."""
