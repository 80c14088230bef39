"""`openai:NAME`: a model behind an OpenAI-compatible chat endpoint."""
