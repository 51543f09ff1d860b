"""What every layer needs: settings, paths, files and the error for bad input."""
