"""`grounded export`."""

from webapp.cli.export_options import bundle_command

command = bundle_command("export", "Write a study's data as CSV files.", report=False)
