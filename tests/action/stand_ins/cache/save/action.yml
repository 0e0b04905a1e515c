name: Stand-in for actions/cache/save
description: Saves an entry in the folder $STAND_IN_STORE
inputs:
  path: { description: What to save }
  key: { description: Its key }
  save: { description: Tells the shared script what to do, default: "true" }
runs: { using: node20, main: ../cache.js }
