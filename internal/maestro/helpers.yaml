# Flows for Maestro's commands that give positions as percentages of the screen.
# They break when the layout changes, so prefer tapOn or aiTap.
flows:
  tap at percent:
    params: [x, y]
    flow:
      - runAdbShell: >-
          size=$(dumpsys window displays | grep ' cur=') && size=${size#* cur=} && size=${size%% *} && w=${size%x*} && h=${size#*x} &&
          input tap $((w * ${x} / 100)) $((h * ${y} / 100))
  swipe by percent:
    params: [x, y, toX, toY, ms]
    flow:
      - runAdbShell: >-
          size=$(dumpsys window displays | grep ' cur=') && size=${size#* cur=} && size=${size%% *} && w=${size%x*} && h=${size#*x} &&
          input swipe $((w * ${x} / 100)) $((h * ${y} / 100)) $((w * ${toX} / 100)) $((h * ${toY} / 100)) ${ms}
