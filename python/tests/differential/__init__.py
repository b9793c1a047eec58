"""A differential test: each seed draws a job that combines features, and wasmudf must agree with DuckDB and a model.

`draw` makes a `job.Job` from a seed. `model` and `sql` each work out its result. `write` makes its files, `run` gives
it to wasmudf, `read` reads the output, and `check` compares. `python -m differential --help` shows how to run seeds.
"""
