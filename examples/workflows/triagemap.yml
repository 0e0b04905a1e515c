# Answers new issues. Training has its own file, because GitHub switches off
# a whole file when it switches off the schedule in it.
name: Triage

on:
  issues:
    types: [opened, edited, labeled]
  # For `/triage`. Nothing is checked out or run from the comment, and its author's role is checked by API.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]

permissions: {}

jobs:
  triage:
    name: Triage
    if: >-
      !github.event.issue.pull_request
      && (github.event_name == 'issues' || contains(github.event.comment.body, '/triage'))
    runs-on: ubuntu-latest
    timeout-minutes: 10
    concurrency:
      group: triagemap-issue-${{ github.event.issue.number }}
      cancel-in-progress: false
    permissions:
      issues: write # Comment, label and assign.
      contents: read # Read the config and CODEOWNERS.
      pull-requests: read # See who fixed past issues.
    steps:
      - uses: OWNER/REPO@0000000000000000000000000000000000000000
