"""Scrapy commands that replace the built-in ones of the same name."""
