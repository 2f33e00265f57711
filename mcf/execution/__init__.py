"""Running a plan: the runner, and the executors that it hands tasks to."""
