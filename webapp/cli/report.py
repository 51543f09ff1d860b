"""`grounded report`."""

from webapp.cli.export_options import bundle_command

command = bundle_command(
    "report", "Write a study's data with its codebook, figures, tables and methods.", report=True
)
