"""Other tools' result files, read as runs. `docs/logs.md` describes the formats."""
