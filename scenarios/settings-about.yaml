# Finds the Android version in Settings, and asks the phone itself for comparison.
# Vendors put it in different places, so a goal finds the way. It changes nothing on the phone.
android:
  launch: com.android.settings

tasks:
  - name: Read the Android version
    flow:
      - ai: open the About phone page, and go on until the Android version shows
      - aiString: the Android version
        name: shown
      - runAdbShell: getprop ro.build.version.release
        name: reported
      - terminate: com.android.settings
