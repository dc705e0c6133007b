"""What is in an agent's context: on every turn, on invocation, and along a run. Every answer rests on this."""
