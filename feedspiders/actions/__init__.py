"""What a user can do to a site. The command line, the web pages and the API all call these."""
