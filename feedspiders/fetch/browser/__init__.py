"""Pages in Chromium. Every module here but `task` loads Playwright, so they are imported only when a page needs it."""
