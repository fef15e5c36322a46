' Loops in Visual Basic, each beside the same function run by the host.
Option Infer On
Option Strict On

Imports System
Imports Microsoft.VisualBasic
Imports ParallelGpu

Module Languages
    Function Outcome(run As Action(Of Action(Of Integer)), value As Func(Of Integer, Double)) As String
        Dim results(9) As Double
        Try
            run(Sub(i) results(i) = value(i))
            Return String.Join(", ", results)
        Catch thrown As Exception
            Return thrown.GetType().Name & ": " & thrown.Message
        End Try
    End Function

    Sub OnHost(body As Action(Of Integer))
        For i = 0 To 9
            body(i)
        Next
    End Sub

    Function Triangle(last As Integer) As Double
        Dim sums(last) As Double
        For k = LBound(sums) + 1 To UBound(sums)
            sums(k) = sums(k - 1) + k
        Next
        Return sums(UBound(sums))
    End Function

    Sub Main(arguments As String())
        Dim weights = {1, 2.5, 3.5}, missing As Double() = Nothing, grid(2, 4) As Single
        Dim values As Func(Of Integer, Double)() = {
            Function(i) UBound(weights) + UBound(grid, 1 + i Mod 2),
            Function(i) UBound(grid, 3),
            Function(i) UBound(missing),
            Function(i) CInt(weights(i Mod 3)) + i \ 2 + Fix(-weights(1)) + Int(-weights(1)),
            Function(i) Triangle(i)}
        Using device As New Gpu(New GpuOptions With {.Backend = [Enum].Parse(Of GpuBackend)(arguments(0))})
            For Each value In values
                Dim expected = Outcome(AddressOf OnHost, value)
                Dim actual = Outcome(Sub(body) device.For(0, 10, body), value)
                If actual <> expected Then Throw New Exception($"expected {expected}, got {actual}")
            Next
        End Using
        Console.WriteLine($"{values.Length} loops agree")
    End Sub
End Module
