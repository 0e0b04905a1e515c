name: Stand-in for actions/upload-artifact
description: Zips paths that share a folder into $STAND_IN_STORE/NAME.zip
inputs:
  name: { description: The artifact's name }
  path: { description: What to upload }
  retention-days: { description: Ignored }
  overwrite: { description: Ignored }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        PATHS: ${{ inputs.path }}
      run: python3 -m zipfile --create "$STAND_IN_STORE/$NAME.zip" $PATHS
