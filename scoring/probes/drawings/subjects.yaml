# Each subject faces right, about 100 units tall, with its parts from back to front.
# shapes.py describes a shape. A palette is a coat and a trim, and figures.py mixes the other inks.
duck:
  palettes: [ffd23f ff8a3d, fff6e6 ffa531, f7c873 f2762e]
  parts:
    feet: [trim line 4 M42 82 L42 97 M58 82 L60 97, trim M36 100 Q38 93 44 94 L54 100 Z M56 100 Q56 93 62 94 L73 100 Z]
    body: [coat M2 40 Q18 54 40 47 L62 36 L84 38 C100 62 90 88 52 88 C18 88 2 68 2 40 Z, +pale M66 82 Q90 76 87 54 Q76 58 66 82 Z]
    head: [trim M88 21 Q98 26 110 24 Q110 37 88 36 Z, +coat M70 6 Q62 2 64 0 Q72 0 74 5 Q74 0 80 0 L78 7 Z, coat oval 73 25 21 21, eye 81 21 3.4, +pink oval 77 31 4.5 3]
    wing: [deep M22 58 Q40 60 52 54 C68 52 70 76 48 77 Q28 77 22 58 Z, +pale line 1.3 M32 65 Q42 68 52 65 M38 71 Q46 73 54 70]
hedgehog:
  palettes: [8a5a3c f6d7b0, 6f5b6e f9e2c8, a9683a ffe3bd]
  parts:
    feet: [trim box 32 78 13 22 6, trim box 52 78 13 20 6, trim box 84 78 13 22 6]
    spines: [coat M14 84 L2 76 L11 68 L0 55 L13 51 L6 35 L21 35 L19 18 L33 22 L37 6 L49 15 L59 0 L67 13 L81 3 L84 16 L99 10 L100 26 L100 86 Q56 96 14 84 Z, +pale line 1.8 M32 44 L24 41 M48 34 L42 27 M66 30 L64 22 M44 56 L35 54 M60 48 L53 42 M30 68 L21 68 M50 74 L41 74]
    face: [trim M74 88 C60 60 72 24 98 24 C112 24 118 40 134 42 C134 60 120 64 112 74 Q100 92 74 88 Z, trim oval 82 31 7 8, +pink oval 82 31 3.5 4.5, dark oval 134 43 6 5, eye 105 39 3.8, +pink oval 97 52 6 4, +dark line 1.3 M109 54 Q115 59 121 53]
sheep:
  palettes: [fffaf0 6b5668, fde3ea 7d5a5a, efe9ff 59587a]
  parts:
    legs: [trim box 28 66 8 34 4, trim box 42 66 8 32 4, trim box 66 66 8 32 4, trim box 79 66 8 34 4]
    fleece: [coat oval 8 38 8 8, coat M20 66 C2 62 4 40 17 36 C12 18 30 10 40 17 C46 4 66 4 72 16 C86 8 100 22 96 34 C110 44 104 64 92 66 C90 82 72 84 64 77 C56 86 42 84 38 77 C28 84 18 76 20 66 Z, +deep line 1.4 M28 44 Q30 53 39 49 M48 30 Q54 37 60 30 M52 60 Q58 68 65 60]
    head: [trim M90 20 Q76 20 72 34 Q86 38 94 28 Z, trim M88 24 C88 6 114 6 119 24 C130 42 120 52 108 51 C94 50 88 38 88 24 Z, +coat M87 19 C78 10 88 2 94 5 C98 -3 110 -1 110 5 C120 6 118 18 110 17 C106 23 98 21 97 18 Q92 23 87 19 Z, white oval 108 28 5 5, eye 109 28 3, +pink oval 101 38 4 3, +pink line 1.4 M110 43 Q115 46 119 41]
snail:
  palettes: [ef7b5c f7e08f, 9b7ede bfe6a8, e85d8a ffe0b5, 3fa7c4 ffdca0]
  parts:
    feelers: [trim line 3.5 M112 38 Q110 22 104 12 M122 38 Q124 22 129 12, trim oval 103 8 5 5, trim oval 130 8 5 5]
    body: [trim M0 98 Q20 80 50 78 L88 76 Q100 70 99 50 C98 24 136 24 135 52 C134 84 122 100 96 100 L10 100 Z, eye 112 47 3.2, eye 127 47 3.2, +dark line 1.4 M115 56 Q120 61 125 56, +pink oval 107 56 4 3]
    shell: [coat oval 58 50 39 38, deep line 3.5 M76 82 C98 56 80 24 56 25 C28 28 28 68 54 70 C74 70 76 42 58 42 C48 43 48 55 57 55, +pale oval 30 36 2.5 2.5, +pale oval 42 21 2 2, +pale oval 68 19 2.5 2.5, +pale oval 89 46 2 2]
turtle:
  palettes: [2f8f6b b5dd7a, b5763c cfe08a, 3d86b8 9fe0c0]
  parts:
    legs: [trim M20 62 L0 74 L24 76 Z, trim box 26 66 20 34 9, trim box 52 66 17 30 8, trim box 90 66 20 34 9, +white line 2 M35 97 L35 95 M41 96 L41 94 M99 97 L99 95 M105 96 L105 94]
    head: [trim M104 60 Q120 50 116 14 C114 -12 156 -14 156 14 Q156 30 140 33 C142 62 130 78 106 78 Z, eye 139 8 4, +pink oval 131 19 5 3.5, +dark line 1.5 M140 21 Q146 25 151 19]
    shell: [coat M16 68 C14 -22 120 -22 118 68 Z, +pale line 2 M54 20 L80 20 L90 38 L80 55 L54 55 L44 38 L54 20 L47 8 M80 20 L87 8 M90 38 L111 36 M44 38 L23 36 M54 55 L48 66 M80 55 L86 66, deep box 10 63 113 12 6]
cat:
  palettes: [f5a04a d9455f, 9aa3b8 f2c14e, e8d2b0 3fa7c4]
  parts:
    tail: [coat M28 62 C-2 60 0 36 5 24 Q8 16 2 12 C-2 2 14 0 17 14 C19 28 8 48 32 50 Z]
    legs: [deep box 39 68 10 30 5, deep box 64 68 10 30 5, coat box 26 64 12 36 6, coat box 76 64 12 36 6, +white box 26 93 14 7 3.5, +white box 76 93 14 7 3.5]
    body: [coat box 22 44 68 38 19, +deep line 3 M38 47 L40 57 M48 46 L50 59 M58 46 L59 55, +trim box 70 50 26 7 3.5, +gold oval 86 60 4 4]
    head: [coat M66 26 L66 0 L84 12 L96 12 L112 0 L112 26 Z, +pink M70 18 L70 7 L79 14 Z M108 18 L108 7 L100 14 Z, coat oval 89 32 26 22, +white oval 94 41 10 8, eye 83 30 3.4, eye 103 30 3.4, pink M90 35 L98 35 L94 40 Z, +dark line 1 M88 42 Q91 46 94 40 Q97 46 100 42 M78 38 L66 36 M78 42 L68 44 M107 38 L115 36]
fox:
  palettes: [f0762b 5a3a3a, e2583e 4a3340, f29e4c 63413a]
  parts:
    tail: [coat M52 66 C16 80 -4 52 2 16 C28 18 34 44 54 50 Z, white M2 16 Q17 18 26 28 L17 29 L17 38 L9 35 L3 45 Q0 30 2 16 Z]
    legs: [trim box 58 70 8 28 4, trim box 88 70 8 28 4, trim box 46 66 9 34 4.5, trim box 100 66 9 34 4.5]
    body: [coat box 42 44 72 36 18, +white M92 50 L113 50 Q118 72 100 78 Q90 66 92 50 Z]
    head: [coat M89 26 L90 0 L107 15 L112 14 L124 0 L128 26 Z, +trim M93 18 L93 7 L102 16 Z M116 15 L122 7 L124 19 Z, coat M82 40 C86 6 122 6 130 28 Q134 36 143 38 C132 60 96 62 82 40 Z, white M82 40 Q100 34 112 41 Q126 44 143 39 C132 60 96 62 82 40 Z, dark oval 142 38 3.6 3.2, eye 116 31 3.3, +pink oval 104 44 4.5 3, +dark line 1.1 M118 46 Q123 50 129 46]
penguin:
  palettes: [3b4a6b ffa531, 4f6f9f ff8a3d, 54506e ffbe3d]
  parts:
    feet: [trim oval 29 96 12 4, trim oval 52 96 13 4]
    body: [coat M0 88 Q12 78 13 52 C12 -16 66 -16 64 38 C76 70 66 95 40 95 Q24 95 18 89 Z, white M36 26 C36 10 60 10 61 28 L61 44 C70 70 62 91 44 91 C26 91 30 62 40 44 Q36 36 36 26 Z, eye 50 23 2.8, +pink oval 45 31 4 2.6, +red box 14 39 52 8 4, +red M18 42 L2 50 L7 57 L24 45 Z]
    beak: [trim M58 23 Q70 23 76 29 Q68 34 58 33 Z]
    flipper: [deep M24 50 C40 48 38 70 20 82 Q16 62 24 50 Z]
rabbit:
  palettes: [f7efe6 ffb3c1, c9a27e ffc2c2, b9bdd1 ffc2d4]
  parts:
    ears: [deep M64 36 C56 16 64 0 70 1 C80 4 76 24 72 36 Z, coat M56 40 C40 26 38 2 46 0 C58 0 66 22 65 38 Z, +trim M57 32 Q45 18 47 7 Q57 14 60 31 Z]
    body: [white oval 9 78 9 9, coat M14 80 C12 54 40 50 56 56 L74 60 Q80 96 54 96 L32 96 Q14 96 14 80 Z, +deep line 1.4 M32 73 C48 68 54 84 46 92]
    feet: [coat box 24 91 30 9 4.5, coat box 58 78 9 22 4.5, coat box 68 76 9 23 4.5]
    head: [coat M46 48 C46 26 76 26 84 42 C96 58 80 67 66 66 Q46 66 46 48 Z, eye 72 45 3.2, trim oval 87 50 3 2.5, +trim oval 65 54 4.5 3, +dark line 1 M77 57 Q82 60 85 54]
van:
  palettes: [35b5ac f2c14e, f0763b 4aa3c7, e85d75 ffd166, 5b8def f28f6b]
  parts:
    luggage: [trim box 30 0 36 14 3, wood box 70 4 26 10 3, +dark line 1.4 M39 1 L39 13 M57 1 L57 13]
    body: [white M2 52 L3 28 Q4 13 20 13 L114 13 Q132 13 139 52 Z, coat M2 50 L139 50 Q144 66 141 82 L2 82 Z, +pale line 2 M4 57 L130 57, +gold oval 137 62 4 5, +red box 1 60 5 9 2, steel box 0 77 145 7 3.5, +deep line 1.2 M73 52 L73 75 M77 63 L84 63]
    windows: [glass box 12 22 26 21 4, glass box 43 22 26 21 4, glass box 74 22 24 21 4, glass M103 22 L116 22 Q125 24 130 43 L103 43 Z, +white line 1.6 M18 37 L27 27 M49 37 L58 27 M79 37 L88 27]
    rear-wheel: [dark oval 40 83 17 17, white oval 40 83 10 10, +coat oval 40 83 5 5]
    front-wheel: [dark oval 105 83 17 17, white oval 105 83 10 10, +coat oval 105 83 5 5]
dinosaur:
  palettes: [62c370 ffb13d, 8f7ae5 ffd166, 3fb8c9 ff7f6b, f28fa9 8f6ad5]
  parts:
    plates: [trim M22 64 L20 49 L34 53 L36 36 L49 45 L57 29 L66 43 L78 30 L82 42 L88 60 Z]
    tail: [coat M46 84 C10 86 -2 56 4 26 C10 50 22 58 40 52 Z]
    legs: [deep box 50 74 13 24 5, deep box 72 74 13 24 5, coat box 35 70 15 30 6, coat box 84 70 15 30 6, +white line 2 M42 98 L42 96 M47 97 L47 95 M91 98 L91 96 M96 97 L96 95]
    body: [coat M28 66 C32 38 66 40 80 46 Q90 44 90 20 L110 22 C112 66 104 88 66 88 Q28 88 28 66 Z, +pale M62 86 Q98 78 104 36 L109 34 C109 70 98 88 62 86 Z, +deep oval 46 59 4 3.5, +deep oval 60 54 3 3, +deep oval 60 66 4.5 4]
    head: [coat M88 18 C88 -4 112 -2 117 7 C136 6 134 32 114 32 Q88 36 88 18 Z, eye 106 13 3.3, +pink oval 100 22 4 3, +dark line 1.2 M110 23 Q117 28 124 23 M124 13 L125 14]
elephant:
  palettes: [9fb0cc ffb8c6, b7a6d6 ffc9d6, 8fc1cf ffc4b8]
  parts:
    legs: [deep box 36 64 17 33 5, deep box 68 64 17 33 5, coat box 16 60 20 40 6, coat box 85 54 20 46 6, +white line 3 M25 97 L25 96 M31 97 L31 96 M94 97 L94 96 M100 97 L100 96]
    body: [deep line 3 M12 42 Q2 48 2 64, coat box 10 18 100 62 30, +red M30 19 L62 17 L62 46 Q46 54 30 46 Z, +gold line 2 M31 43 Q46 50 61 43]
    trunk: [coat M112 34 C128 48 136 40 134 20 Q139 14 145 19 C150 58 124 66 106 52 Z]
    head: [coat oval 96 31 27 28, eye 108 27 3.4, +trim oval 105 39 5 3.5, +white M106 50 Q114 60 126 60 Q114 68 101 55 Z]
    ear: [deep M90 12 C70 -14 50 8 56 30 C60 56 80 62 90 42 Q94 28 90 12 Z, +trim M85 16 C72 -2 59 12 63 29 C66 46 78 52 85 39 Z]
pelican:
  palettes: [fffaf2 ffb13d, ffe1e1 ff9a4d, e6edf7 ffc53d]
  parts:
    legs: [trim line 3.5 M48 80 L47 98 M64 80 L66 98, trim M43 100 L47 94 L59 100 Z M62 100 L66 94 L78 100 Z]
    body: [coat M0 50 Q20 54 36 48 Q48 44 56 46 Q44 32 47 16 L64 20 Q58 36 76 46 C104 62 90 86 54 86 Q14 86 0 50 Z]
    beak: [trim M64 19 L106 23 C96 44 70 44 62 26 Z, gold M64 11 Q94 14 107 20 Q111 24 107 27 L105 24 L64 22 Z]
    head: [+coat M50 6 Q42 6 38 1 Q48 0 56 3 Z, coat oval 57 15 13 13, eye 61 12 2.7, +pink oval 56 20 3.4 2.2]
    wing: [deep M16 57 Q36 58 50 54 C74 52 74 77 50 78 Q28 78 16 57 Z, +white line 1.3 M28 63 Q42 67 56 63 M37 70 Q48 73 58 69]
robot:
  palettes: [9fb7d1 ff6b6b, f2b544 3fa7c4, 7fd1b9 f2766b, e58f9e 6b7fd7]
  parts:
    antenna: [steel line 2 M34 16 L32 6, trim oval 32 4 4 4]
    legs: [steel box 21 74 8 22 2, steel box 37 74 8 22 2, trim box 18 92 16 8 4, trim box 36 92 17 8 4]
    arms: [steel line 5 M18 51 Q5 54 5 68 M48 51 Q61 54 62 68, trim oval 5 71 5 5, trim oval 62 71 5 5]
    torso: [steel box 28 40 10 8 1, coat box 15 45 36 34 7, +white box 26 51 21 13 3, +trim line 1.4 M28 58 L32 58 L34 54 L38 61 L40 58 L45 58, +gold oval 30 71 2.4 2.4, +trim oval 37 71 2.4 2.4, +glass oval 44 71 2.4 2.4]
    head: [coat box 13 13 42 29 9, dark box 26 18 27 19 6, glass oval 35 25 3 3.4, glass oval 47 25 3 3.4, +glass line 1.3 M37 31 Q41 35 45 31, +trim oval 19 28 3.5 4.5]
tractor:
  palettes: [e04b3f ffe08a, 3fa35b ffd23f, 3d86d6 fff2d6]
  parts:
    exhaust: [steel M88 48 L88 22 Q88 12 100 12 L100 18 Q94 18 94 24 L94 48 Z, +dark box 86 26 10 13 2]
    hood: [dark box 40 66 72 14 3, coat M56 44 L112 44 Q123 44 123 56 L123 72 L56 72 Z, +deep line 2 M92 52 L92 63 M99 52 L99 63 M106 52 L106 63, +gold oval 121 53 4 5]
    cab: [coat M16 6 L60 6 L68 44 L68 74 L14 74 Z, glass M23 12 L55 12 L61 40 L22 40 Z, +white line 2 M29 30 L40 17, +dark line 2 M56 40 L51 32 M47 34 L55 29, white box 10 0 57 8 4]
    rear-wheel: [dark oval 30 70 30 30, trim oval 30 70 18 18, +deep line 1.6 M30 55 L30 85 M15 70 L45 70 M19 59 L41 81 M41 59 L19 81, coat oval 30 70 6 6]
    front-wheel: [dark oval 88 81 19 19, trim oval 88 81 11 11, coat oval 88 81 4 4]
