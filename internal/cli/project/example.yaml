# yaml-language-server: $schema=../droidscene.schema.json

# Opens Android's Settings, which every phone has. Put your own app and steps in their place.
android:
  launch: com.android.settings

tasks:
  - name: Open the battery page
    flow:
      - ai: open the Battery page
      - aiAssert: the screen shows "Battery"
