services:
  feedspiders:
    build: .
    restart: unless-stopped
    ports:
      # Write "8080:8080" to let other machines in.
      - "127.0.0.1:8080:8080"
    # The variables that sites.json names as ${VARIABLE}.
    env_file:
      - path: .env
        required: false
    environment:
      FEEDSPIDERS_PASSWORD: ${FEEDSPIDERS_PASSWORD:?set FEEDSPIDERS_PASSWORD to the password for the web pages}
    volumes:
      - home:/data

volumes:
  home:
