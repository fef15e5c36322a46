// A throw whose message is computed gives the host's exception, with the host's text.
using System;
using System.Text;
using static Conformance.Inputs;

namespace Conformance
{
    static class ThrowTests
    {
        const int Bad = 101;

        /// <summary>Only iteration <see cref="Bad"/> is given to <paramref name="fail"/>.</summary>
        static Exception Thrown(Action<int> fail)
        {
            int[] values = Ints(1), results = new int[N];
            values[Bad] = 1234;
            Action<int> body = i =>
            {
                results[i] = 1;
                if (values[i] > 1000) fail(values[i]);
            };
            Exception error = Check.Thrown(() => Device.For(0, N, body));
            Check.True(error != null, "nothing was thrown");
            Check.True(error.Data.Contains("ParallelGpu.Fault"), "it is no fault: " + error.Message);
            Check.True(((string)error.Data["ParallelGpu.Fault"]).Contains("iteration " + Bad), "the iteration is not named");
            Check.Equal(new int[N], results);
            values[Bad] = 0;
            Device.For(0, N, body);
            Check.Equal(Fill(N, k => 1), results);
            return error;
        }

        static void SameAsHost(Action<int> fail)
        {
            Exception expected = Check.Thrown(() => fail(1234)), actual = Thrown(fail);
            Check.Equal(expected.GetType().Name + ": " + expected.Message, actual.GetType().Name + ": " + actual.Message);
            Check.Equal(expected.InnerException?.Message, actual.InnerException?.Message);
        }

        struct Place
        {
            public short X;
            public float Y;
            public override string ToString() => X + " by " + Y;
        }

        public static void Interpolated()
        {
            SameAsHost(v => { throw new ArgumentException($"{v} is not a percentage"); });
            SameAsHost(v => { throw new ArgumentException($"{v,8:X4}|{v / 7.0:F2}|{(float)v / 3}|{v > 0}|{(char)('a' + v % 26)}|{(DayOfWeek)(v % 7)}|{-v * 5000000000L}|{(byte)v,-5}|{{}}"); });
            SameAsHost(v => { throw new FormatException($"{new Place { X = (short)-v, Y = v * 0.5f }} at {TimeSpan.FromTicks(v)} for {new decimal(v, 0, 0, true, 2)}"); });
        }

        public static void JoinedAndFormatted()
        {
            SameAsHost(v => { throw new InvalidOperationException("value " + v + " of " + v * 0.25 + ", " + (char)v + '!' + v.ToString("D6")); });
            SameAsHost(v => { throw new InvalidOperationException("letter " + (char)('a' + v % 26)); });
            SameAsHost(v => { throw new InvalidOperationException(string.Format("{0} {1} {2} {3} {4}", v, v + 1, "x", v * 1.5, null)); });
            SameAsHost(v => { throw new InvalidOperationException(new StringBuilder("at ").Append(v).Append(' ').AppendFormat("{0:N1}", v / 3f).ToString()); });
        }

        public static void ChosenAndKeptInLocals()
        {
            SameAsHost(v => { throw new ArgumentException($"{v} is {(v % 2 == 0 ? "even" : "odd")} and " + (v < 0 ? "negative" : "over " + (v - 1))); });
            SameAsHost(v =>
            {
                string message = "bad " + v;
                if (v % 3 == 1) message += ", and one over";
                var error = new ArithmeticException(message, new Exception("inner " + -v));
                throw error;
            });
        }

        sealed class CodedException : Exception
        {
            public readonly int Code;
            public CodedException(int code, Place place) : base($"code {code} at {place}") { Code = code; }
            public CodedException(int[] data) { Code = data.Length; }
        }

        static Exception TooLarge(int value) => new OverflowException(value + " is too large");

        static void Fail(string message) { throw new TimeoutException(message); }

        static void Require(bool condition, int value, string name)
        {
            if (!condition) throw new ArgumentOutOfRangeException(name, value, $"{name} must be below 1000");
        }

        public static void MadeByConstructorsAndHelpers()
        {
            SameAsHost(v => { throw TooLarge(v); });
            SameAsHost(v => Fail($"{v} took too long"));
            SameAsHost(v => Require(v < 1000, v, nameof(v)));
            Check.Equal(1235, ((CodedException)Thrown(v => { throw new CodedException(v + 1, new Place { X = 3 }); })).Code);
        }

        public static void CapturedStringsAndObjects()
        {
            string name = "captured".ToUpper(), none = null;
            string[] names = Fill(2000, k => "item " + k);
            var owners = Fill(2000, k => Tuple.Create(k, "owner " + k));
            var version = new Version(1, 2);
            SameAsHost(v => { throw new Exception($"{name} [{none}] has {v} in {version}"); });
            SameAsHost(v => { throw new ArgumentException(names[v] + " of " + owners[v + 1].Item2, name); });
            SameAsHost(v => { string chosen = v > 0 ? names[v / 2] : name; throw new Exception(chosen); });
        }

        // The guard can tell which names the loop may reach, so only those are numbered.
        public static void AStringFromAPartOfAnArray()
        {
            string[] names = Fill(2000, k => "item " + k);
            Check.Equal("item 1000 is long", Check.Thrown(() => Device.For(990, 1001, i =>
            {
                if (names[i].Length > 8) throw new Exception(names[i] + " is long");
            })).Message);
        }

        public static void WhatCannotLeaveTheDeviceIsAQuestionMark()
        {
            var data = new int[3];
            Check.Equal("? has 1234 of 3", Thrown(v => { throw new Exception($"{new int[v]} has {v} of {data.Length}"); }).Message);
            Check.Equal("1234 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 ?", Thrown(v =>
            {
                int n = v - 1234;
                throw new Exception($"{v} {n + 1} {n + 2} {n + 3} {n + 4} {n + 5} {n + 6} {n + 7} {n + 8} {n + 9} {n + 10} {n + 11} {n + 12} {n + 13} {n + 14} {n + 15} {n + 16}");
            }).Message);
            Check.True(Thrown(v => { throw new CodedException(data); }) is CodedException, "the type is lost");
        }

        public static void TheNumbersAreThoseOfOneIteration()
        {
            var results = new int[N];
            string[] parts = Check.Throws<ArgumentException>(() => Device.For(0, N, i =>
            {
                if (i % 3 == 1) throw new ArgumentException($"{i} {i * 2} {i * 3L} {i * 4f}");
                results[i] = i;
            })).Message.Split(' ');
            int first = int.Parse(parts[0]);
            Check.Equal(1, first % 3);
            Check.Equal(Fill(4, k => (first * (k + 1)).ToString()), parts);
        }
    }
}
