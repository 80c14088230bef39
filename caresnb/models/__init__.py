"""Everything that can answer a question, behind one small interface."""
