/**
 * What each lesson must say and show, worked out by hand. A beat is [its text, the part of the view
 * that it lights]. `wrong` holds typical wrong answers, each with its feedback.
 */
export const COURSE = {
  grid: {
    beats: [
      [/codes 0 to 15/, /1\.8/],
      [/1\.8 is 3\.6 steps/, /3\.6/],
      [/round\(3\.6\)=4/, /1\.8/],
      [/code 4 comes back as 2,.*about 0\.2,/, /1\.8/],
      [/9 is 18 steps.*last code, 15, and comes back as 7\.5/, /7\.5/],
    ],
    // 1.45 / 0.25 = 5.8
    answer: 6,
    shown: /5\.8/,
    wrong: { 5: /mark just below/, 5.8: /whole number/, 0: /multiplies by the scale/ },
  },
  "zero-point": {
    beats: [
      [/need the code -3.*clamped to 0/, /-1\.5/],
      [/mark 6 lies.*from -3 to 4\.5/, /zero point/],
      [/-3\+6=3/, /-1\.5/],
      [/\(3-6\)×0\.5=-1\.5/, /-1\.5/],
      [/stored is \[0, 10, 20, 30\].*prints \[-1, 0, 1, 2\]/, /0 10 20 30/],
    ],
    // (4 - 10) × 0.5
    answer: -3,
    shown: /-3/,
    wrong: { 2: /subtract z first/, 7: /adds the zero point/, "-12": /divides/, 3: /negative/ },
  },
  formula: {
    beats: [
      [/\[4, 6, 8\] is stored as \[9, 13, 17\]/, /9 13 17/],
      [/get 8\..*8\+1=9/, /9/],
      [/store \[3, 4, 5\].*store \[7, 11, 15\]/, /wrong 3/],
      [/right code, 4/, /right by luck 4/],
    ],
    // 3 / 0.25 + 5
    answer: 17,
    shown: /17/,
    wrong: { 6: /multiplied by the scale/, 7: /was subtracted/, 12: /was not added/ },
  },
  zero: {
    beats: [
      [/stored as 6 and comes back as 0,/, /zero point/],
      // (6 - 5.75) × 0.5, a thousand times
      [/comes back as 0\.125.*you get 125 /, /0\.125/],
      [/adds nothing/, /reads back as 5 .*error is 0/],
      [/input of 6 is padding.*image in -3/, /6 1 6/],
    ],
    answer: 40,
    shown: /40 1 40/,
    wrong: { 0: /code 0 stands for -10/ },
  },
  calibration: {
    beats: [
      [/from -1 to 2/, /0\.65/],
      [/\(15-0\)=0\.2/, /0\.2/],
      [/z = 5/, /zero point.* 5/],
      [/start at 2\.2.*starts at 0.*below 11/, /lower end/],
      // 2 / 7.5
      [/z = 0.*from 0\.2 to about 0\.267/, /0\.2666/],
    ],
    // s = 7.5 / 15, and z = 2 / 0.5
    answer: 4,
    shown: /zero point.* 4/,
    wrong: { 0.5: /That is the scale/, 2: /real distance/, 8: /symmetric/, "-4": /seen from zero/ },
  },
  outlier: {
    beats: [
      [/scale of 0\.1,.*about 0\.04/, /0\.9/],
      // 12 / 15; the others are at most 1.5, so their codes are 0, 1 and 2.
      [/becomes 0\.8.*into 3 codes/, /12/],
      [/Drag the outlier/, /With it 0\.8 3 /],
      [/95th percentile.*comes back as about 1\.[45]/, /12/],
    ],
    // s = 15 / 15
    answer: 1,
    shown: /0 0 1 2 15/,
    wrong: { 12: /its ruler is not/, 0: /not that far/ },
  },
  channels: {
    beats: [
      // 9.2 / 127.5
      [/about 0\.0722.*codes \[0, 1, 0, 0\]/, /0 1 0 0/],
      // 0.04 / 127.5
      [/about 0\.000314.*\[64, 127, -96, 32\]/, /64 127 -96 32/],
      [/from about 0\.0322 to/, /Per channel/],
    ],
    // s = 0.3 / 15
    answer: 10,
    shown: /0 10 15/,
    wrong: { 0: /one scale for the whole/, 0.02: /first row’s scale/ },
  },
  fake: {
    beats: [
      [/s = 0\.5 and z = 3/, /1 3 7 8/],
      [/code 7 and back to 2\..*becomes \[-1, 0, 2, 2\.5\]/, /7 dropped 2 /],
      [/lands at 5\.75, and rounds to 6/, /1\.125/],
    ],
    // 1.3 / 0.5 = 2.6, so three steps
    answer: 1.5,
    shown: /1\.5/,
    wrong: { 6: /That is the code/, 1.3: /not the same one/ },
  },
  matmul: {
    beats: [
      [/is 2\.25.*\[12, 14, 8\] and \[2, 3, -1\]/, /2\.25/],
      [/you get 58/, /58/],
      [/10×4=40.*18 is left/, /58.*40.*18/],
      [/= 0\.125\. So 18 units are 2\.25/, /2\.25/],
    ],
    // 3 × 4 + 5 × -1
    answer: 7,
    shown: /37.*30.* 7/,
    wrong: { 37: /still in it/, 27: /z alone/, 67: /must be subtracted/ },
  },
  rescale: {
    beats: [
      [/m is 0\.21875/, /0\.21875/],
      [/18×0\.21875=3\.9375.*code is 9/, /3\.9375/],
      // 0.21875 = 0.875 × 2^-2, and 0.875 × 2^31 = 1879048192
      [/e = -2.*1879048192/, /1879048192/],
      [/code is 9 again/, /3\.9375/],
      [/50000 steps.*gives 255.*gives 80/, /255/],
    ],
    // 96 × 0.5 × 0.25 / 2 + 5
    answer: 11,
    shown: /0\.0625.* 11/,
    wrong: { 6: /still to be added/, 17: /leaves out/, 29: /multiplies by the output/ },
  },
  "reduce-range": {
    beats: [
      [/at most 32767.*64770/, /64770/],
      [/keeps 32767/, /32767/],
      [/codes 0 to 127.*32258/, /32258/],
      [/clamps codes at 255.*code is 190/, /190.*32767/],
    ],
    // 32767 + 2000
    answer: 34767,
    shown: /32767.*2000/,
    wrong: { 42000: /true sum, which/, 32767: /clips the whole sum/ },
  },
  frameworks: {
    beats: [
      [/gets 7\.5\..*gets 7\.4999995.*codes 8 and 7/, /7\.4999995/],
      [/even neighbour, 2.*takes 3/, /differs 3/],
      [/1\.25 steps, which rounds to 1.*gives 3.*1\.5.*gives 2/, /1\.5/],
      [/gave 1 here/, /portable ruy path/],
    ],
    // 6.5 goes to the even 6
    answer: 16,
    shown: /16.*17/,
    wrong: { 17: /away from zero/, 6: /was not added/ },
  },
  // What the sample files hold is as PyTorch reads it.
  weights: {
    beats: [
      [/4 Linear layers/, /linear1.*linear4/],
      [/24 rows of 32 codes.*first code is 67.*about 0\.0908/, /67/],
      [/linear1\.scale, and that is about 0\.0357/, /0\.0357/],
      [/export holds/, /header/],
    ],
    // The code is -58, and -58 × 0.0357 = -2.07.
    answer: -0.0786,
    shown: /-58/,
    wrong: { "-2.07": /the output’s/, "-58": /That is the code/ },
  },
  edit: {
    beats: [
      [/middle one is 13, and stands for 6/, /9 13 17/],
      [/Now it is 7, and reads back as 3/, /9 7 17/],
      [/0\.5 to 1\.5.*still \[9, 13, 17\].*\[12, 18, 24\]/, /1\.5.*9 13 17/],
      // 61 - 128
      [/from 61 to -67/, /61 to -67/],
    ],
    answer: 12,
    shown: /= 2 ?,.* 12/,
    wrong: { 48: /zero point and all/, 42: /old ruler/, 20: /new real value/ },
  },
  // The counts of digits are PyTorch's, on the same classifier.
  faults: {
    beats: [
      [/Of 500 digits.*reads 493/, /Integers read 3/],
      // -21 is 11101011.
      [/from -21 into -22.*493 digits/, /98\.6%/],
      [/code is 107.*only 321/, /64\.2%/],
      [/campaign/, /64\.2%/],
    ],
    answer: -85,
    shown: /-85/,
    wrong: { "-53": /rightmost is bit 0/, 107: /highest bit/, 43: /wrong way/ },
  },
  audit: {
    beats: [
      [/point to PyTorch's (fbgemm|x86) engine/, /Hint/],
      [/reduce_range is likely.*0 and 127/, /0, 127/],
      [/at most 128.*conv2, 116 of the 432/, /116/],
      [/no harm on qnnpack/, /qnnpack/],
    ],
    // The pairs sum to 160, 10, -140 and 128.
    answer: 2,
    shown: /32767.*2550.*-32768.*32640/,
    wrong: { 1: /floor as well/, 3: /just fits, at 32640/, 4: /sum of the two/ },
  },
  // The codes are those that TFLite Micro and LiteRT recorded.
  "whole-model": {
    beats: [
      [/8 × 8 pixels/, /Clear the drawing/],
      [/greatest is 94, at index 7/, /\[0, 7\] is 94/],
      [/residual branch/, /1_conv_2d.*4_add/],
      [/-38 and 38 meet, and give -90/, /is -90/],
      [/in 1_conv_2d, with -4 for -3/, /first parts .* in 1_conv_2d/],
    ],
    // 146 × 0.00917 + 35 × 0.2151 = 8.867, which is 104.7 steps of 0.08467 above -128.
    answer: -23,
    shown: /is -23/,
    wrong: { 80: /adds the codes/, 105: /lacks its zero point/ },
  },

  "small-floats": {
    beats: [
      // Eight marks from 0.25 to 0.5, and from 256 to 512
      [/0\.03125 apart.*becomes 0\.3125/, /0\.3125/],
      [/32 apart.*becomes 288.*about 4%.*4\.17%/, /288/],
      [/0\.001953125 apart.*becomes 0\./, /subnormal/],
      [/rounds to 480.*448/, /gives NaN/],
    ],
    answer: 22,
    shown: /22/,
    wrong: { 20: /mark below/, 21: /not every whole number/ },
  },

  blocks: {
    beats: [
      [/-0\.8, is divided.*about 0\.1\./, /0\.1/],
      [/scale becomes 2\..*31 others become 0/, /code 0.*-16/],
      [/does not notice/, /64 values in 36 bytes/],
      [/18 bytes.*4\.5 bits/, /Your tensor/],
    ],
    // 1.4 / 0.5 is nearest to 3
    answer: 11,
    shown: /1\.5/,
    wrong: { 3: /Now add 8/, 5: /positive scale/ },
  },

  // The block starts ba 09 34 15 af, has bf at byte 8, and 0b 63 at byte 16.
  "k-block": {
    beats: [
      [/144 bytes hold 256 weights, at 4\.5/, /256 values in 144 bytes/],
      [/Byte 16 is 0b.*weight 0: 11.*weight 32, whose code is 0/, /Value 32 has the code 0/],
      [/here 47.*0\.000175.*0\.00821/, /47/],
      [/63, and.*about 0\.08\..*0\.0103/, /0\.0103/],
    ],
    answer: 6,
    shown: /Value 33 has the code 6/,
    wrong: { 3: /lower bits/, 99: /whole byte/ },
  },
};
