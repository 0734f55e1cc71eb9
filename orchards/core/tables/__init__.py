"""The one reader for every table that people bring, however it was typed or saved."""
