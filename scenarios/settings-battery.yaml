# Reads the battery's page in Android's Settings. It changes nothing on the phone.
android:
  launch: com.android.settings

tasks:
  - name: Read the battery level
    flow:
      - ai: open the Battery page, scrolling to it if need be
      - aiAssert: the title says "Battery"
      - aiNumber: the battery's charge, in percent
        name: charge
      - terminate: com.android.settings
