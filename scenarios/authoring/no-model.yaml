# Runs on any phone, with no model and no API key: these steps read Android's
# view hierarchy. It changes no setting.
name: Settings, with no model
tags: [no-model]

before:
  - terminate: com.android.settings

tasks:
  - name: read the release
    flow:
      - runAdbShell: getprop ro.build.version.release
        name: release

  - name: open the settings
    flow:
      - launch: com.android.settings
      - assertVisible: { id: content } # the frame round every app's views
      # Vendors and languages differ in what the rows say, and in their order.
      - if: { isVisible: Battery }
        else:
          - aiScroll: down # with no target, it needs no model
      - if: { isVisible: Battery }
        then:
          - tapOn: { text: Battery, index: 0 }
      - recordToReport: Settings on Android ${release}

after:
  - AndroidHomeButton:
