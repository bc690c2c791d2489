"""The words of SVG and CSS, and of the HTML and MathML that a `foreignObject` may hold."""

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SHAPES = words("circle ellipse foreignObject image line path polygon polyline rect text use")
ANIMATIONS = words("animate animateColor animateMotion animateTransform set")
ELEMENTS = (SHAPES | ANIMATIONS).union(
    words("""
    a clipPath defs desc feBlend feColorMatrix feComponentTransfer feComposite feConvolveMatrix
    feDiffuseLighting feDisplacementMap feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG
    feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset fePointLight
    feSpecularLighting feSpotLight feTile feTurbulence filter g linearGradient marker mask metadata
    mpath pattern radialGradient stop style svg switch symbol textPath title tspan view
    article aside blockquote body button canvas code details div figure footer form h1 h2 h3 h4 h5
    h6 header html input label main math meter option progress section select span strong summary
    table
    """)
)

# Every attribute that can change a picture, and none that runs a script.
ATTRIBUTES = words("""
    accumulate additive alignment-baseline amplitude attributeName attributeType azimuth
    baseFrequency baseline-shift begin bias buffered-rendering by calcMode class clip clip-path
    clip-rule clipPathUnits color color-interpolation color-interpolation-filters color-rendering
    cursor cx cy d diffuseConstant direction display divisor dominant-baseline dur dx dy edgeMode
    elevation end exponent fill fill-opacity fill-rule filter filterUnits flood-color flood-opacity
    font font-family font-kerning font-size font-size-adjust font-stretch font-style font-variant
    font-weight font-width fr from fx fy gradientTransform gradientUnits height href id
    image-rendering in in2 intercept isolation k1 k2 k3 k4 kernelMatrix kernelUnitLength keyPoints
    keySplines keyTimes lang lengthAdjust letter-spacing lighting-color limitingConeAngle marker
    marker-end marker-mid marker-start markerHeight markerUnits markerWidth mask mask-type
    maskContentUnits maskUnits max media method min mix-blend-mode mode numOctaves offset opacity
    operator order orient overflow paint-order path pathLength patternContentUnits patternTransform
    patternUnits pointer-events points pointsAtX pointsAtY pointsAtZ preserveAlpha
    preserveAspectRatio primitiveUnits r radius refX refY repeatCount repeatDur requiredExtensions
    requiredFeatures restart result rotate rx ry scale seed shape-rendering side slope spacing
    specularConstant specularExponent spreadMethod startOffset stdDeviation stitchTiles stop-color
    stop-opacity stroke stroke-dasharray stroke-dashoffset stroke-linecap stroke-linejoin
    stroke-miterlimit stroke-opacity stroke-width style surfaceScale systemLanguage tableValues
    targetX targetY text-anchor text-decoration text-overflow text-rendering textLength to transform
    transform-origin type unicode-bidi values vector-effect viewBox visibility white-space width
    word-spacing writing-mode x x1 x2 xChannelSelector y y1 y2 yChannelSelector z
""")
HTML_ATTRIBUTES = words("""
    accent align alt bgcolor border cellpadding cellspacing checked clear cols colspan columnspan
    controls dir disabled displaystyle face frameborder hidden high hspace label linethickness low
    mathbackground mathcolor mathsize mathvariant multiple noshade nowrap open optimum placeholder
    readonly reversed rows rowspan scriptlevel selected size span src start step stretchy valign
    value vspace wrap
""")

_KEYWORDS = words("""
    absolute after align-items alpha alphabetic alternate-reverse always animation-delay
    animation-duration animation-iteration-count animation-name animation-play-state
    animation-timing-function arithmetic atop attr auto backdrop-filter background backwards before
    bevel block blur bold bolder border-radius both bottom box-shadow box-sizing brightness butt
    calc capitalize center central child clamp collapse color-burn color-dodge column conic-gradient
    contain container content context-fill contrast cover crispEdges cubic-bezier cursive darken
    dashed default deg difference dilate discrete dotted double drop-shadow duplicate ease-in-out em
    empty erode even evenodd exclusion face fantasy fill-box first fixed flex float format forwards
    fractalNoise freeze gamma gap geometricPrecision grayscale grid hanging hard-light has hover hsl
    hsla hue-rotate hueRotate identity important indefinite infinite inherit initial inline inset
    invert italic justify keyframes large last layer left lighten lighter linear linearRGB local
    lowercase luminance luminosity margin matrix medium meet middle miter monospace ms multiply
    never non-scaling-stroke none nonzero normal not nowrap nth objectBoundingBox oblique odd only
    outline over overlay paced pad padding paused perspective position pre preserve property pt px
    radial-gradient reflect relative rem remove repeat replace rgb rgba right root round running
    sans-serif saturate saturation screen sepia skew slice small smooth soft-light solid
    SourceAlpha SourceGraphic space spline square sRGB static steps stitch sub sum super supports
    system-ui thick thin through top transition translate turbulence turn underline unset uppercase
    url userSpaceOnUse var visible where wrap xor
    arial black comic courier georgia helvetica impact mono new roboto roman times verdana
""")
_COLOURS = words("""
    aliceblue antiquewhite aqua aquamarine azure beige bisque black blanchedalmond blue blueviolet
    brown burlywood cadetblue chartreuse chocolate coral cornflowerblue cornsilk crimson
    currentcolor cyan darkblue darkcyan darkgoldenrod darkgray darkgreen darkgrey darkkhaki
    darkmagenta darkolivegreen darkorange darkorchid darkred darksalmon darkseagreen darkslateblue
    darkslategray darkslategrey darkturquoise darkviolet deeppink deepskyblue dimgray dimgrey
    dodgerblue firebrick floralwhite forestgreen fuchsia gainsboro ghostwhite gold goldenrod gray
    green greenyellow grey honeydew hotpink indianred indigo ivory khaki lavender lavenderblush
    lawngreen lemonchiffon lightblue lightcoral lightcyan lightgoldenrodyellow lightgray lightgreen
    lightgrey lightpink lightsalmon lightseagreen lightskyblue lightslategray lightslategrey
    lightsteelblue lightyellow lime limegreen linen magenta maroon mediumaquamarine mediumblue
    mediumorchid mediumpurple mediumseagreen mediumslateblue mediumspringgreen mediumturquoise
    mediumvioletred midnightblue mintcream mistyrose moccasin navajowhite navy oldlace olive
    olivedrab orange orangered orchid palegoldenrod palegreen paleturquoise palevioletred papayawhip
    peachpuff peru pink plum powderblue purple rebeccapurple red rosybrown royalblue saddlebrown
    salmon sandybrown seagreen seashell sienna silver skyblue slateblue slategray slategrey snow
    springgreen steelblue tan teal thistle tomato transparent turquoise violet wheat white
    whitesmoke yellow yellowgreen
""")

MARKUP = ELEMENTS | ATTRIBUTES | HTML_ATTRIBUTES
SYNTAX = frozenset(
    word.lower()
    for term in MARKUP.union(_KEYWORDS, _COLOURS)
    for word in (term.replace("-", ""), *re.findall("[A-Z]?[a-z]+", term))
    if word.isalpha()
)
