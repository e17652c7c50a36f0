"""What an agent is told of the project's memory when it starts."""
