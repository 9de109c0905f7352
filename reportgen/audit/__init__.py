"""From numbers to judgements."""
