// The metadata of examples/classifier.mlir as partitioned with plan format 1. Never regenerate it.
module attributes {tfl.metadata = {tac_plan = "\0A\A3\02\0A\04main\11\C5>\A4P?\B4\C8@\19\C5>\A4P?\B4\C8@ \01*;\0A\03GPU\12\04\00\01\02\03\19\D2\8D\B0\A8\88\E7\AD@\22\10func_0_GPU_FLOAT*\05FLOAT2\002\02\10\012\02\10\022\02\10\03*J\0A\03DSP\12\03\04\05\06\19\B7\EFQ\7F\9D8\C1@\22\19func_1_DSP_QUANTIZED_INT8*\0EQUANTIZED_INT82\02\10\042\02\10\052\02\10\06*@\0A\03CPU\12\01\07\19\8A\1C\22nN%\F3?\22\19func_2_CPU_QUANTIZED_INT8*\0EQUANTIZED_INT82\02\10\07*3\0A\03CPU\12\02\08\09\19\D4\7F\A8+\CBg\02@\22\10func_3_CPU_FLOAT*\05FLOAT2\02\10\082\02\10\091\00\00\00\00\00\00\F0?\11\C5>\A4P?\B4\C8@\19\C5>\A4P?\B4\C8@ \01*\04best2\0F\0A\04best\11\C5>\A4P?\B4\C8@2\13\0A\08delegate\11c\1C\11(\C32\D1@2\14\0A\09first-fit\11c\1C\11(\C32\D1@2\14\0A\09host-only\11q\BB\0E\A3\C4\AD\EB@:\06pixel4H\01"}} {
  func.func @main() {
    return
  }
}
