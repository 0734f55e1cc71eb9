"""What can be downloaded: reports, spreadsheets, map files and tags."""
