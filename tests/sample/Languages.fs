// Loops in F#, each beside the same function run by the host.
module Languages

open System
open ParallelGpu

let outcome (loop: Action<int> -> unit) (value: int -> float) =
    let results = Array.zeroCreate<float> 10
    try
        loop (Action<int>(fun i -> results.[i] <- value i))
        String.Join(", ", results)
    with error -> error.GetType().Name + ": " + error.Message

[<EntryPoint>]
let main arguments =
    use gpu = new Gpu(GpuOptions(Backend = Enum.Parse<GpuBackend> arguments.[0]))
    let weights = [| 1.0; 2.5; 3.5 |]
    let grid = Array2D.init 3 4 (fun x y -> float (x * y))
    let factors = [ 2.0; 0.5; 7.0 ]
    let values: (int -> float) list =
        [ fun i -> if i > 20 then failwith "too far" else float i
          fun i -> if i = 7 then failwith "seven" else float i
          fun i -> if i = 7 then failwith $"at {i}" else float i
          fun i -> if i = 7 then failwithf "plain" else float i
          fun i -> if i = 7 then failwithf "at %d" i else float i
          fun i -> if i = 7 then failwithf "%s at %03d is %.2f" arguments.[0] i weights.[i % 3] else float i
          fun i -> if i = 7 then failwith (sprintf "%d of %d" i weights.Length) else float i
          fun i -> if i = 7 then invalidArg "i" "is seven" else float i
          fun i -> Array.sumBy (fun x -> x * float i) weights + Array.sum weights
          fun i -> Array.init (i + 1) float |> Array.map sqrt |> Array.fold (+) 0.0
          fun i -> List.sumBy (fun x -> x * float i) factors
          fun i -> grid.[i % 3, Array2D.length2 grid - 1] + pown 2.0 i ]
    for value in values do
        let expected = outcome (fun body -> for i in 0..9 do body.Invoke i) value
        let actual = outcome (fun body -> gpu.For(0, 10, body)) value
        if actual <> expected then failwith $"expected {expected}, got {actual}"
    Console.WriteLine $"{values.Length} loops agree"
    0
