"""What every page shares: who a browser is, researchers' logins, guards, errors, monitoring."""
