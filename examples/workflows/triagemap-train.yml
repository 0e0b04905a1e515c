# Learns from the repository's issues, and stores the model in the Actions cache.
name: Train triagemap

on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:
    inputs:
      rebuild:
        description: Fetch and embed every issue again
        type: boolean
        default: false

permissions: {}

concurrency:
  group: triagemap-training
  cancel-in-progress: false

jobs:
  train:
    name: Train
    if: github.event_name != 'schedule' || !github.event.repository.fork
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      issues: write # Read the history, and answer issues that were missed.
      contents: read # Read the config and CODEOWNERS.
      pull-requests: read # See who fixed past issues.
    steps:
      - uses: OWNER/REPO@0000000000000000000000000000000000000000
        with:
          rebuild: ${{ inputs.rebuild }}
