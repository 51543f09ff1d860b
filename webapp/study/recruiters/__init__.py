"""Services that send participants with an id in the link, and what those participants earn."""
