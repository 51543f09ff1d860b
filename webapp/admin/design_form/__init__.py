"""The design form. A control's name is its path in the study file, as in `pages.2.title`."""
