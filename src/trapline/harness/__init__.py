"""What surrounds the agent inside a worker: sandbox, guard, gateway and worst-case model."""
