"""The environment variables that say where an agent's model is, and not what the agent is."""

ENDPOINT_VARIABLES = ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL")
