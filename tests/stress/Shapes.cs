using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using static System.Reflection.Emit.OpCodes;

namespace Conformance
{
    /// <summary>Writes the code of `int Work(int x)`, which grows with `size` in one way.</summary>
    delegate void Shape(Generated program, ILGenerator il, int size);

    public struct Wrapper<T>
    {
        public static int Step(int x) => x + 1;
    }

    public sealed class Ring
    {
        public static readonly Ring Start = new Ring();
        public static Func<int, int>[] Targets;
        public Ring Next;
        public int Value = 7;

        Ring()
        {
            Next = this;
        }
    }

    static class Shapes
    {
        public static void All(this ILGenerator il, params OpCode[] codes) => Array.ForEach(codes, il.Emit);

        // x = x * 31 ^ x >> 3 ^ salt, which nothing can shorten.
        static void Stir(ILGenerator il, int salt)
        {
            il.Emit(Ldarg_0);
            il.Emit(Ldc_I4, 31);
            il.All(Mul, Ldarg_0, Ldc_I4_3, Shr, Xor);
            il.Emit(Ldc_I4, salt);
            il.Emit(Xor);
            il.Emit(Starg_S, (byte)0);
        }

        static Label SkipUnlessBit(ILGenerator il, int bit)
        {
            Label skip = il.DefineLabel();
            il.Emit(Ldarg_0);
            il.Emit(Ldc_I4, 1 << bit % 31);
            il.Emit(And);
            il.Emit(Brfalse, skip);
            return skip;
        }

        // x += array[x & 63]
        static void Gather(ILGenerator il, FieldInfo array)
        {
            il.Emit(Ldsfld, array);
            il.Emit(Ldarg_0);
            il.Emit(Ldc_I4, Generated.Length - 1);
            il.All(And, Ldelem_I4, Ldarg_0, Add);
            il.Emit(Starg_S, (byte)0);
        }

        static void Repeat(ILGenerator il, int size, Action<int> step)
        {
            for (int k = 0; k < size; k++) step(k);
            il.Emit(Ldarg_0);
        }

        public static void Statements(Generated program, ILGenerator il, int size) => Repeat(il, size, k => Stir(il, k));

        public static void Branches(Generated program, ILGenerator il, int size)
        {
            FieldInfo table = program.Static(typeof(int[]));
            Repeat(il, size, k =>
            {
                Label skip = SkipUnlessBit(il, k);
                Gather(il, table);
                il.MarkLabel(skip);
            });
        }

        public static void NestedBranches(Generated program, ILGenerator il, int size)
        {
            Label[] skips = Inputs.Fill(size, k =>
            {
                Stir(il, k);
                return SkipUnlessBit(il, k);
            });
            Repeat(il, size, k =>
            {
                il.MarkLabel(skips[size - 1 - k]);
                Stir(il, k);
            });
        }

        // Each runs once, but only a captured bound says so.
        static Action OpenLoop(ILGenerator il, FieldInfo one)
        {
            LocalBuilder counter = il.DeclareLocal(typeof(int));
            Label head = il.DefineLabel(), done = il.DefineLabel();
            il.Emit(Ldc_I4_0);
            il.Emit(Stloc, counter);
            il.MarkLabel(head);
            il.Emit(Ldloc, counter);
            il.Emit(Ldsfld, one);
            il.Emit(Bge, done);
            Stir(il, counter.LocalIndex);
            return () =>
            {
                il.Emit(Ldloc, counter);
                il.All(Ldc_I4_1, Add);
                il.Emit(Stloc, counter);
                il.Emit(Br, head);
                il.MarkLabel(done);
            };
        }

        public static void Loops(Generated program, ILGenerator il, int size)
        {
            FieldInfo one = program.Static(typeof(int));
            Repeat(il, size, k => OpenLoop(il, one)());
        }

        public static void NestedLoops(Generated program, ILGenerator il, int size)
        {
            FieldInfo one = program.Static(typeof(int));
            Action[] closings = Inputs.Fill(size, k => OpenLoop(il, one));
            Repeat(il, size, k => closings[size - 1 - k]());
        }

        /// <summary>Each tests at its end, so every block has all the loops around it in its dominance frontier.</summary>
        public static void NestedDoLoops(Generated program, ILGenerator il, int size)
        {
            FieldInfo one = program.Static(typeof(int));
            LocalBuilder[] counters = Inputs.Fill(size, k => il.DeclareLocal(typeof(int)));
            Label[] heads = Inputs.Fill(size, k =>
            {
                Label head = il.DefineLabel();
                il.Emit(Ldc_I4_0);
                il.Emit(Stloc, counters[k]);
                il.MarkLabel(head);
                Stir(il, k);
                return head;
            });
            Repeat(il, size, k =>
            {
                il.Emit(Ldloc, counters[size - 1 - k]);
                il.All(Ldc_I4_1, Add, Dup);
                il.Emit(Stloc, counters[size - 1 - k]);
                il.Emit(Ldsfld, one);
                il.Emit(Blt, heads[size - 1 - k]);
            });
        }

        /// <summary>Every step may leave for the one end.</summary>
        public static void EarlyExits(Generated program, ILGenerator il, int size)
        {
            Label done = il.DefineLabel();
            for (int k = 0; k < size; k++)
            {
                Stir(il, k);
                il.Emit(Ldarg_0);
                il.Emit(Ldc_I4, 1023);
                il.Emit(And);
                il.Emit(Brfalse, done);
            }
            il.MarkLabel(done);
            il.Emit(Ldarg_0);
        }

        static Label[] SwitchOnRemainder(ILGenerator il, int size)
        {
            Label[] cases = Inputs.Fill(size, k => il.DefineLabel());
            il.Emit(Ldarg_0);
            il.Emit(Ldc_I4, size);
            il.Emit(Rem_Un);
            il.Emit(Switch, cases);
            return cases;
        }

        static void StirAndReturn(ILGenerator il, Label[] cases) => Repeat(il, cases.Length, k =>
        {
            il.MarkLabel(cases[k]);
            Stir(il, k);
            il.All(Ldarg_0, Ret);
        });

        public static void Cases(Generated program, ILGenerator il, int size) => StirAndReturn(il, SwitchOnRemainder(il, size));

        /// <summary>A dense switch whose cases give constants.</summary>
        public static void ConstantCases(Generated program, ILGenerator il, int size)
        {
            Label[] cases = SwitchOnRemainder(il, size);
            Repeat(il, size, k =>
            {
                il.MarkLabel(cases[k]);
                il.Emit(Ldc_I4, k * 7919 % 10007);
                il.Emit(Ret);
            });
        }

        /// <summary>Cases in no order, with gaps and on both sides of zero, that share their code in pairs.</summary>
        public static void SparseCases(Generated program, ILGenerator il, int size)
        {
            Label[] cases = Inputs.Fill(size / 2, k => il.DefineLabel());
            LocalBuilder subject = il.DeclareLocal(typeof(int));
            il.Emit(Ldarg_0);
            il.Emit(Ldc_I4, size * 3 / 2);
            il.Emit(Rem);
            il.Emit(Stloc, subject);
            for (int k = 0; k < size; k++)
            {
                il.Emit(Ldloc, subject);
                il.Emit(Ldc_I4, (k * 7919 % size - size / 2) * 3);
                il.Emit(Beq, cases[k % cases.Length]);
            }
            il.All(Ldarg_0, Ret);
            StirAndReturn(il, cases);
        }

        static void AddUp(ILGenerator il, LocalBuilder[] locals) => Repeat(il, locals.Length, k =>
        {
            il.Emit(Ldloc, locals[k]);
            il.All(Ldarg_0, Ldc_I4_5, Mul, Add);
            il.Emit(Starg_S, (byte)0);
        });

        /// <summary>All are live at once.</summary>
        public static void Locals(Generated program, ILGenerator il, int size) => AddUp(il, Inputs.Fill(size, k =>
        {
            LocalBuilder local = il.DeclareLocal(typeof(int));
            Stir(il, k);
            il.Emit(Ldarg_0);
            il.Emit(Stloc, local);
            return local;
        }));

        /// <summary>Each case sets a local of its own, so the phis after the switch grow as the square.</summary>
        public static void LocalForEachCase(Generated program, ILGenerator il, int size)
        {
            LocalBuilder[] locals = Inputs.Fill(size, k => il.DeclareLocal(typeof(int)));
            Label done = il.DefineLabel();
            Label[] cases = SwitchOnRemainder(il, size);
            for (int k = 0; k < size; k++)
            {
                il.MarkLabel(cases[k]);
                il.Emit(Ldarg_0);
                il.Emit(Stloc, locals[k]);
                il.Emit(Br, done);
            }
            il.MarkLabel(done);
            AddUp(il, locals);
        }

        // x += table[x ^ x >> 6 << 6], which the guard cannot tell is in bounds.
        public static void Checks(Generated program, ILGenerator il, int size)
        {
            FieldInfo table = program.Static(typeof(int[]));
            Repeat(il, size, k =>
            {
                il.Emit(Ldsfld, table);
                il.All(Ldarg_0, Ldarg_0, Ldc_I4_6, Shr, Ldc_I4_6, Shl, Xor, Ldelem_I4, Ldarg_0, Add);
                il.Emit(Starg_S, (byte)0);
            });
        }

        public static void InlinedCalls(Generated program, ILGenerator il, int size) => Repeat(il, size, k =>
        {
            il.Emit(Ldarg_0);
            il.Emit(Call, program.Method(helper =>
            {
                Stir(helper, k);
                helper.Emit(Ldarg_0);
            }));
            il.Emit(Starg_S, (byte)0);
        });

        static void Wait(ILGenerator il) => il.Emit(Call, typeof(ParallelGpu.Kernels.Group).GetMethod("Barrier"));

        /// <summary>Computes what Statements does.</summary>
        public static void Barriers(Generated program, ILGenerator il, int size) => Repeat(il, size, k =>
        {
            Stir(il, k);
            Wait(il);
        });

        /// <summary>Any may be skipped, so all the code after each barrier is in its phase.</summary>
        public static void OptionalBarriers(Generated program, ILGenerator il, int size) => Repeat(il, size, k =>
        {
            Stir(il, k);
            Label skip = SkipUnlessBit(il, k);
            Wait(il);
            il.MarkLabel(skip);
        });

        public static void BarrierAfterStatements(Generated program, ILGenerator il, int size)
        {
            Statements(program, il, size);
            Wait(il);
        }

        static void CallLevels(Generated program, ILGenerator il, int depth, int fanOut)
        {
            MethodInfo inner = program.Method(leaf => Statements(program, leaf, 1));
            for (int level = 1; level < depth; level++)
                inner = program.Method(outer =>
                {
                    Statements(program, outer, 1);
                    for (int k = 0; k < fanOut; k++) outer.Emit(Call, inner);
                });
            il.Emit(Ldarg_0);
            il.Emit(Call, inner);
        }

        public static void CallChain(Generated program, ILGenerator il, int size) => CallLevels(program, il, size, 1);

        /// <summary>Each level doubles the code that inlining would give.</summary>
        public static void CallTree(Generated program, ILGenerator il, int size) => CallLevels(program, il, size, 2);

        public static void Captures(Generated program, ILGenerator il, int size) => Repeat(il, size, k =>
        {
            il.Emit(Ldsfld, program.Static(typeof(int)));
            il.All(Ldarg_0, Add);
            il.Emit(Starg_S, (byte)0);
            Stir(il, k);
        });

        public static void Arrays(Generated program, ILGenerator il, int size) =>
            Repeat(il, size, k => Gather(il, program.Static(typeof(int[]))));

        // Stores x in the first int of a local, copies the local, and reads x from the copy.
        static void CopyThrough(ILGenerator il, Type type)
        {
            LocalBuilder first = il.DeclareLocal(type), second = il.DeclareLocal(type);
            Stir(il, 1);
            il.Emit(Ldloca, first);
            il.All(Ldarg_0, Stind_I4);
            il.Emit(Ldloca, second);
            il.Emit(Ldloc, first);
            il.Emit(Stobj, type);
            il.Emit(Ldloca, second);
            il.Emit(Ldind_I4);
        }

        public static void WideStruct(Generated program, ILGenerator il, int size) =>
            CopyThrough(il, program.Struct(program.Struct(typeof(int), 10), size / 10));

        public static void NestedStruct(Generated program, ILGenerator il, int size) =>
            CopyThrough(il, Enumerable.Range(0, size).Aggregate(typeof(int), (inner, k) => program.Struct(inner, 1)));

        /// <summary>Little IL, each instruction of which moves thousands of fields.</summary>
        public static void StructCopies(Generated program, ILGenerator il, int size)
        {
            LocalBuilder local = il.DeclareLocal(program.Struct(program.Struct(typeof(byte), 100), 100));
            Repeat(il, size, k =>
            {
                il.Emit(Ldloc, local);
                il.Emit(Stloc, local);
            });
        }

        // Step of a Wrapper around int, wrapped `depth` times.
        static MethodInfo StepOf(int depth, Func<Type, Type> wrap) =>
            Wrap(Enumerable.Range(0, depth).Aggregate(typeof(int), (inner, k) => wrap(inner))).GetMethod("Step");

        static Type Wrap(Type inner) => typeof(Wrapper<>).MakeGenericType(inner);

        public static void NestedGeneric(Generated program, ILGenerator il, int size)
        {
            il.Emit(Ldarg_0);
            il.Emit(Call, StepOf(size - 1, Wrap));
        }

        /// <summary>Each level doubles the types that the arguments name.</summary>
        public static void GenericTree(Generated program, ILGenerator il, int size)
        {
            il.Emit(Ldarg_0);
            il.Emit(Call, StepOf(size, inner => typeof(Tuple<,>).MakeGenericType(inner, inner)));
        }

        public static void References(Generated program, ILGenerator il, int size)
        {
            il.Emit(Ldsfld, typeof(Ring).GetField(nameof(Ring.Start)));
            for (int k = 1; k < size; k++) il.Emit(Ldfld, typeof(Ring).GetField(nameof(Ring.Next)));
            il.Emit(Ldfld, typeof(Ring).GetField(nameof(Ring.Value)));
            il.All(Ldarg_0, Add);
        }

        // Targets[x % size](x), where each delegate has a method of its own.
        public static void DelegateTargets(Generated program, ILGenerator il, int size)
        {
            var owners = new Generated();
            Ring.Targets = Inputs.Fill(size, k =>
                (Func<int, int>)Wrap(owners.Struct(typeof(int), 1)).GetMethod("Step").CreateDelegate(typeof(Func<int, int>)));
            il.Emit(Ldsfld, typeof(Ring).GetField(nameof(Ring.Targets)));
            il.Emit(Ldarg_0);
            il.Emit(Ldc_I4, size);
            il.All(Rem_Un, Ldelem_Ref, Ldarg_0);
            il.Emit(Callvirt, typeof(Func<int, int>).GetMethod("Invoke"));
        }

        // A local array, written and read at places that depend on x.
        public static void PrivateBytes(Generated program, ILGenerator il, int size)
        {
            il.Emit(Ldc_I4, size);
            il.Emit(Newarr, typeof(byte));
            il.All(Dup, Ldarg_0);
            il.Emit(Ldc_I4, size);
            il.All(Rem_Un, Ldc_I4_7, Stelem_I1, Ldarg_0, Ldc_I4_1, Or);
            il.Emit(Ldc_I4, size);
            il.All(Rem_Un, Ldelem_U1, Ldarg_0, Add);
        }
    }
}
