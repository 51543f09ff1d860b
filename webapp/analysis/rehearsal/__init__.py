"""A design, tried by scripted commanders before anyone is recruited."""
