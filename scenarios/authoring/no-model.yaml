# Runs on any phone that is set to English, with no model and no API key:
# these steps read Android's view hierarchy. It changes no setting.
name: Settings, with no model
tags: [no-model]

before:
  - terminate: com.android.settings

tasks:
  - name: read the release
    flow:
      - runAdbShell: getprop ro.build.version.release
        name: release

  - name: open the display settings
    flow:
      - launch: com.android.settings
      - repeat: 8
        until: { isVisible: Display }
        flow:
          - aiScroll: # with no target, it needs no model
            distance: 300
      - tapOn: Display
      - recordToReport: Display settings on Android ${release}

  - name: leave
    flow:
      - AndroidHomeButton:
      - assertNotVisible: Display
