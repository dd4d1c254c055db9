"""Runs git in a test's directory."""

import subprocess


def run_git(directory, *arguments, check=True):
    identity = ["-c", "user.name=Author", "-c", "user.email=author@example.invalid"]
    result = subprocess.run(["git", *identity, *arguments], cwd=directory, check=check, capture_output=True, text=True)
    return result.stdout.strip()
