"""Running the notebooks: their settings, their record of results, and the run that they save."""
