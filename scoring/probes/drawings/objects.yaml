# The second objects, in the same form as subjects.yaml.
barrel:
  palettes: [b9793f 6d7686, 9c6140 c9a24d]
  parts:
    staves: [coat M10 6 L70 6 Q90 52 70 96 Q40 104 10 96 Q-10 52 10 6 Z, +deep line 1.5 M24 10 Q14 52 24 98 M40 10 L40 99 M56 10 Q66 52 56 98, pale oval 40 7 30 7]
    hoops: [trim M4 24 Q40 34 76 24 L78 32 Q40 42 2 32 Z M2 70 Q40 80 78 70 L76 78 Q40 88 4 78 Z]
bush:
  palettes: [3f9e5a ff6b81, 2f8f7b ffd166, 6aa842 fff3f3]
  parts:
    leaves: [coat M14 100 C-6 92 -4 62 12 56 C-2 28 20 10 40 20 C48 -8 88 -6 94 20 C118 8 138 32 123 56 C140 64 140 94 120 100 Z, +deep line 2 M26 72 Q36 82 46 72 M58 40 Q68 50 78 40 M84 76 Q94 86 104 76]
    berries: [+trim oval 32 42 5 5, +trim oval 68 20 4.5 4.5, +trim oval 102 44 5 5, +trim oval 64 68 5 5, +trim oval 116 74 4 4, +trim oval 16 78 4 4]
fence:
  palettes: [fff4e0 d9c3a0, c98d55 9c6140]
  parts:
    rails: [trim box 0 28 125 13 2, trim box 0 68 125 13 2]
    pickets: [coat M4 100 L4 14 L15 0 L26 14 L26 100 Z M36 100 L36 14 L47 0 L58 14 L58 100 Z M67 100 L67 14 L78 0 L89 14 L89 100 Z M99 100 L99 14 L110 0 L121 14 L121 100 Z, +deep line 3 M15 34 L15 35 M47 34 L47 35 M78 34 L78 35 M110 34 L110 35 M15 74 L15 75 M47 74 L47 75 M78 74 L78 75 M110 74 L110 75]
pumpkin:
  palettes: [f58a2e 4f8f45, f2b03d 5d7f3a]
  parts:
    stem: [trim M48 24 Q48 6 58 0 L67 5 Q60 12 62 24 Z, +trim M62 16 Q76 0 92 12 Q78 24 62 16 Z]
    rind: [coat oval 28 58 28 39, coat oval 82 58 28 39, coat oval 55 59 26 41, +pale line 2 M44 36 Q39 48 40 60 M14 44 Q10 52 11 62]
rock:
  palettes: [9aa0b0 7fb562, b59f8c 8fae5a]
  parts:
    stone: [coat M0 92 L6 36 L30 6 L84 0 L120 24 L130 90 L116 100 L14 100 Z, +pale M9 37 L32 9 L83 3 L70 30 L36 42 Z, +deep line 2 M70 30 L92 56 L86 80 M92 56 L116 50 M36 42 L30 70]
    moss: [+trim M10 100 Q12 82 28 88 Q40 76 50 90 Q62 88 62 100 Z]
toadstool:
  palettes: [e5484d fff1d6, a66bd6 fff1e6, f08a3c fff6e0]
  parts:
    stalk: [trim M32 50 L68 50 Q80 88 74 96 Q50 104 26 96 Q20 88 32 50 Z, +wood M42 99 L42 84 Q50 70 58 84 L58 99 Z]
    cap: [coat M0 52 C0 -17 100 -17 100 52 Q100 64 50 64 Q0 64 0 52 Z, +white oval 26 30 8 7, +white oval 56 16 7 6, +white oval 76 40 9 8, +white oval 46 46 6 5, +white oval 13 50 4 4]
