"""One module per section. Each `run` turns the study into facts, verdicts, tables and figures."""
