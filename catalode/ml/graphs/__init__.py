"""Graph networks on atomic structures, to compare with the models that read a task's features."""
