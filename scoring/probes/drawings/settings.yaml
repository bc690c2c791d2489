# Places to stand. Sky and ground run from top to bottom; the skyline and the plants name props.
settings:
  meadow: {sky: 7cc6f2 e3f5fb, ground: b4e08a 6dbb63, far: 9fd0b8, drifting: cloud, skyline: tree, plants: daisy tuft tulip}
  sunset: {sky: b591d9 ffc9a1, ground: d9cf85 93a862, far: d99aa5, drifting: cloud, skyline: pine, plants: tuft tulip tuft}
  desert: {sky: 6fcbd9 fdf0cf, ground: f9dfa3 e8b26f, far: eeb48c, drifting: cloud, skyline: cactus, plants: pebble pebble cactus}
  snow: {sky: 9db8ea eef3ff, ground: ffffff c5d6f2, far: c3cfee, drifting: cloud, skyline: pine, plants: pebble pine}
  night: {sky: 2c3270 8a7cc0, ground: 74ab9f 467a80, far: 5c62a3, drifting: star, skyline: pine, plants: daisy tuft}
  spring: {sky: ffc9dc fff6e0, ground: c8ecb0 86cc9a, far: d5c3ea, drifting: cloud, skyline: blossom, plants: tulip daisy tuft}

# Each stands on (0, 0) and is about 10 units tall.
props:
  cloud: <path d="M-9 0C-13 0-12-5-8-4.5C-8-9-2-10 0-6.5C3-9 7-7 6.5-4C11-5 12 0 8 0Z" fill="#fff" opacity=".85"/>
  star: <path d="M0-6Q0-4 2-4Q0-4 0-2Q0-4-2-4Q0-4 0-6ZM9 0l.6.6-.6.6-.6-.6ZM-8-9l.6.6-.6.6-.6-.6Z" fill="#fff3c4"/>
  tree: <path d="M0 0V-5" stroke="#96704f"/><circle cy="-7" r="3.4" fill="#6fb87f"/><circle cx="2" cy="-5.4" r="2.2" fill="#6fb87f"/>
  blossom: <path d="M0 0V-5" stroke="#96704f"/><circle cy="-7" r="3.4" fill="#f7a8c4"/><circle cx="-2" cy="-5.4" r="2.2" fill="#f7a8c4"/>
  pine: <path d="M0 0V-3" stroke="#6f5550"/><path d="M0-11L2.6-6H1.5L3.6-1.6H-3.6L-1.5-6H-2.6Z" fill="#4c8c86"/>
  cactus: <path d="M0-1V-8M0-3Q-3-3-3-6M0-4Q3-4 3-7" fill="none" stroke="#6aab7c" stroke-width="1.8"/>
  daisy: <path d="M0 0V-6" stroke="#4c9458" stroke-width=".7"/><path d="M0-9V-5M-1.7-8L1.7-6M1.7-8L-1.7-6" stroke="#fff" stroke-width="1.7"/><circle cy="-7" r="1.1" fill="#ffc53d"/>
  tulip: <path d="M0 0V-6M0-1L2-3.5" stroke="#4c9458" stroke-width=".7"/><path d="M-2-9.5L-.8-8.3 0-9.8 .8-8.3 2-9.5C2.6-4-2.6-4-2-9.5Z" fill="#f9708f"/>
  tuft: <path d="M0 0V-5M-1 0Q-1.5-2-3-3.5M1 0Q1.5-2 3-4" fill="none" stroke="#4c9458" stroke-width=".7"/>
  pebble: <path d="M-4 0C-4-4 2-4 2 0ZM3 0C3-2 6-2 6 0Z" fill="#8a7f96" opacity=".45"/>
