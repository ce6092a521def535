"""scrapyd-deploy builds its egg through this file, and would write its own if it were missing."""

from setuptools import setup

setup(zip_safe=True)
