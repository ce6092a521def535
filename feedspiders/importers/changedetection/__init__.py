"""changedetection.io's backups."""

from feedspiders.importers.changedetection.backup import ZIP_HEADER, read_backup, read_folder, read_old_file

__all__ = ["ZIP_HEADER", "read_backup", "read_folder", "read_old_file"]
