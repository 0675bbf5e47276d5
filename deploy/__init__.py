"""Deploy files, as `rocmfleet init` copies them to a site."""
