name: Stand-in for actions/cache/restore
description: Restores the entry of that key, or the newest with the prefix, from the folder $STAND_IN_STORE
inputs:
  path: { description: What was saved }
  key: { description: The exact key }
  restore-keys: { description: One prefix }
outputs:
  cache-hit: { description: The key matched exactly }
  cache-primary-key: { description: The key asked for }
  cache-matched-key: { description: The key found }
runs: { using: node20, main: ../cache.js }
