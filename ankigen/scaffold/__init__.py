"""The files of a new deck project, which `ankigen init` writes.

project_files  the settings, the sample cards and git's files
workflow       the GitHub workflow, which installs the running version of ankigen
install_url    the public URL of the running version, if it has one
wheel          a wheel of the running version, for when it has none
"""
