#if NET
using System;

// The records of cil/host.h and hostglue/coreclr/metadata.h, field for field.
#pragma warning disable CS0649 // The engine writes some of these fields.
namespace ParallelGpu.Clr
{
    internal static unsafe partial class Metadata
    {
        private enum Topic
        {
            Type, Field, Method, Body, Token, Virtual, Instance, MemberName, Substitute, RecursionDepth, Symbols,
            Conversions, OpenAssembly, Definition, IsOpen,
        }

        private enum Kind
        {
            Void, Bool, Char, I8, U8, I16, U16, I32, U32, I64, U64, NInt, NUInt, F32, F64,
            Pointer, Struct, Class, Array,
        }

        private struct Question
        {
            public Topic Topic;
            public int Token;
            public IntPtr Subject, Other;
            public void* Info;
            public byte* Room;
            public long RoomBytes, UsedBytes;
            public byte* Failure;
            public bool IsDamage;
        }

        private struct TypeUse
        {
            public IntPtr Type;
            public bool ByRef;
        }

        private struct TypeRecord
        {
            public byte* Name;
            public Kind Kind;
            public bool IsEnum, IsDelegate, IsSealed, IsVector, IsThirdParty;
            public int Rank, SizeBytes;
            public IntPtr Base, Element;
            public int ArgumentCount;
            public IntPtr* Arguments;
            public int FieldCount;
            public IntPtr* Fields;
            public int RepeatCount;
        }

        private struct FieldRecord
        {
            public byte* Name;
            public IntPtr Owner;
            public TypeUse Type;
            public bool IsStatic, IsDetached;
            public int OffsetBytes;
            public byte* Data;
        }

        private struct MethodRecord
        {
            public byte* Name;
            public IntPtr Owner;
            public bool IsStatic, IsVirtual;
            public TypeUse Result;
            public int ParameterCount;
            public TypeUse* Parameters;
            public int ArgumentCount;
            public IntPtr* Arguments;
        }

        private struct HandlerRecord
        {
            public int Kind, TryOffset, TryLength, HandlerOffset, HandlerLength;
        }

        private struct BodyRecord
        {
            public byte* Code;
            public int CodeBytes, LocalCount;
            public TypeUse* Locals;
            public int HandlerCount;
            public HandlerRecord* Handlers;
            public bool IsEditable;
        }

        private struct TokenRecord
        {
            public IntPtr Type, Method, Field;
            public byte* String;
            public int StringLength;
        }

        private struct SymbolsRecord
        {
            public byte* Path, ModuleId;
            public int Token;
        }
    }
}
#endif
